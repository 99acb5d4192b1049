#version 460
#define ROLE ROLE_CAMERA
#include "shade.glsl"
