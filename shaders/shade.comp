#version 460
#include "shade.glsl"
