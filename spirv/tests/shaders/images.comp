#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_samplerless_texture_functions : require
// Texel buffers and images of each dimension, and atomics through texel pointers.
layout(local_size_x = 4) in;
layout(binding = 0, std430) buffer Sink { uint words[]; } sink;
layout(binding = 1, rgba32ui) uniform uimageBuffer texels;
layout(binding = 2, rg32i) uniform iimage2D plane;
layout(binding = 3, r32f) uniform image3D volume;
layout(binding = 4, r32ui) uniform uimage1D lines[2];
layout(binding = 5) uniform utextureBuffer table;
layout(binding = 6) uniform utexture2D picture;

void main() {
    int x = int(gl_LocalInvocationIndex);
    imageStore(texels, x, imageLoad(texels, x).zxyy + texelFetch(table, 3 - x).xyzw);
    imageStore(plane, ivec2(x, 2), imageLoad(plane, ivec2(x, 1)).yxzw + imageLoad(plane, ivec2(0)).wzzz);
    imageAtomicAdd(volume, ivec3(1, x & 1, 3), float(x) + 0.5);
    imageAtomicMax(lines[1], 2, imageLoad(lines[0], x).x);
    sink.words[x] = uint(imageSize(volume).z + imageSize(texels) + textureSize(picture, 0).y) + texelFetch(picture, ivec2(x, 1), 0).x;
}
