#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require
// Every integer instruction, at every width.
layout(local_size_x = 8) in;
layout(binding = 0, std430) buffer Sink { uint words[]; } sink;
layout(binding = 1, std430) readonly buffer Source { uvec4 values[]; } source;

uint next;
void put(uint value) { sink.words[next++] = value; }
void put(int value) { put(uint(value)); }
void put(uvec2 value) { put(value.x); put(value.y); }
void put(uint64_t value) { put(unpack32(value)); }
void put(bvec2 value) { put(uvec2(value)); }

void main() {
    next = gl_LocalInvocationIndex * 96u;
    uvec4 u = source.values[gl_LocalInvocationIndex];
    ivec4 s = ivec4(u);
    put(u.xy + u.zw); put(u.xy - u.zw); put(u.xy * u.zw); put(-s.x); put(~u.y);
    put(u.x / (u.y | 1u)); put(u.x % (u.y >> 9 | 1u)); put(s.x / (s.y >> 12 | 2)); put((s.x & 0xffff) % (s.y & 255 | 1));
    put(u.x << (u.y & 31u)); put(u.x >> (u.y & 31u)); put(s.x >> (s.y & 31)); put(u.x & u.y | u.z ^ u.w);
    put(lessThan(u.xy, u.zw)); put(lessThanEqual(s.xy, s.zw)); put(greaterThan(s.xy, s.zw)); put(equal(u.xy & 1u, u.zw & 1u));
    put(uint(any(greaterThanEqual(u, u.yzwx))) + 2u * uint(all(notEqual(s, s.wzyx))));
    put(mix(u.xy, u.zw, not(lessThan(s.xy, ivec2(0)))));
    put(abs(s.x)); put(sign(s.y)); put(min(s.x, s.y)); put(max(u.xy, u.zw)); put(clamp(s.x, -1000, 1 << 30));
    put(bitCount(u.x)); put(bitfieldReverse(u.y)); put(findLSB(u.z << 3)); put(findMSB(u.z >> 7)); put(findMSB(s.w >> 5));
    put(bitfieldExtract(u.x, s.y & 15, s.z & 15)); put(bitfieldExtract(s.x, s.y & 15, s.z & 15));
    put(bitfieldInsert(u.x, u.w, s.y & 15, s.z & 15));
    uint high, low; int signedHigh, signedLow;
    put(uaddCarry(u.x, u.y, high)); put(high); put(usubBorrow(u.x, u.y, high)); put(high);
    umulExtended(u.x, u.y, high, low); put(uvec2(high, low));
    imulExtended(s.x, s.y, signedHigh, signedLow); put(signedHigh); put(signedLow);
    uint64_t wide = pack64(u.xy);
    put(wide * pack64(u.zw)); put(uint64_t(int64_t(wide) >> (u.z & 63u))); put(uint64_t(int64_t(s.x))); put(wide / (u.z | 1u));
    i16vec2 halves = unpack16(s.x);
    put(int(halves.x * halves.y)); put(uint(uint16_t(u.y) + uint16_t(u.z))); put(int(min(halves.x, halves.y)));
    put(pack32(unpack8(u.x).wzyx + unpack8(u.y))); put(int(int8_t(s.z) >> 2));
    put(dotPacked4x8EXT(u.x, u.y)); put(dotPacked4x8EXT(s.x, s.y)); put(dotPacked4x8AccSatEXT(s.x, s.y, s.z));
    u[u.x & 3u] = u[u.y & 3u];
    put(u.xy ^ u.zw);
}
