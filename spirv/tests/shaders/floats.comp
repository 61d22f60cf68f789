#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Float instructions whose results are exact on small multiples of a quarter.
layout(local_size_x = 8) in;
layout(binding = 0, std430) buffer Sink { float values[]; } sink;
layout(binding = 1, std430) readonly buffer Source { ivec4 values[]; } source;

uint next;
// The sign of a zero is the driver's choice.
void put(float value) { sink.values[next++] = value == 0.0 ? 77.0 : value; }
void put(vec2 value) { put(value.x); put(value.y); }
void put(vec3 value) { put(value.xy); put(value.z); }

void main() {
    next = gl_LocalInvocationIndex * 96u;
    ivec4 bits = source.values[gl_LocalInvocationIndex];
    vec4 v = vec4(bits >> 26) * 0.25;
    put(v.xy + v.zw); put(v.xy - v.zw); put(v.xy * v.z); put(-v.x); put(dot(v, v.wzyx)); put(cross(v.xyz, v.wxy));
    put(abs(v.x)); put(sign(v.y)); put(floor(v.xy)); put(ceil(v.z)); put(trunc(v.w)); put(roundEven(v.xy)); put(fract(v.z));
    put(min(v.x, v.y)); put(max(v.z, v.w)); put(clamp(v.x, -2.0, 3.0)); put(step(v.x, v.y)); put(fma(v.x, v.y, v.z));
    put(mix(v.x, v.y, 0.25)); put(ldexp(v.x, bits.y & 7)); put(reflect(v.xy, v.zw)); put(faceforward(v.xy, v.zw, v.wx));
    float whole; int exponent;
    put(modf(v.x, whole)); put(whole); put(frexp(v.y, exponent)); put(float(exponent));
    put(vec2(lessThan(v.xy, v.zw))); put(vec2(notEqual(v.xy, v.yy))); put(float(isnan(v.x) || isinf(v.y)));
    put(float(int(v.x))); put(float(uint(abs(v.y)))); put(float(uint(bits.z) >> 12));
    mat2x3 m = mat2x3(v.xyz, v.wzx);
    mat3 square = m * transpose(m) + outerProduct(v.xyz, v.yzw) * 2.0;
    put(m * v.xy); put(v.xyz * m); put(square[1]); put(determinant(mat2(v))); put(determinant(mat3(m[0], m[1], v.yxw)));
    put(float(float16_t(v.x) * float16_t(v.y))); put(float(double(v.x) * double(v.z) + 0.5lf));
    put(unpackHalf2x16(packHalf2x16(v.xy)).yx); put(float(packUnorm4x8(floor(v)) >> 8)); put(float(packSnorm2x16(floor(v.xy)) >> 16));
    put(float(floatBitsToUint(v.x + 16.0) >> 16));
}
