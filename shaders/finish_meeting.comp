#version 460
#define ROLE ROLE_CAMERA
#include "finish.glsl"
