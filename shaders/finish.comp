#version 460
#include "finish.glsl"
