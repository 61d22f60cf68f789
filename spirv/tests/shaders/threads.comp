#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// Barriers and atomics over several groups.
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, std430) buffer Sink { uint words[]; } sink;
layout(binding = 1, std430) buffer Totals { uint sum; int least; uint most; uint bits; uint64_t wide; } totals;
layout(binding = 2, std430) buffer Real { float sum; } real;
shared uint passed[4];
shared uint count;

void main() {
    uint own = gl_LocalInvocationIndex, id = own + 4u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y);
    if (own == 0u) count = 0u;
    passed[own] = sink.words[id];
    for (uint round = 0u; round < 3u; ++round) {
        barrier();
        uint taken = passed[(own + 1u) % 4u];
        atomicAdd(count, taken & 7u);
        barrier();
        passed[own] = taken + gl_LocalInvocationID.y;
    }
    memoryBarrierBuffer();
    atomicAdd(totals.sum, passed[own]);
    atomicMin(totals.least, int(passed[own]));
    atomicMax(totals.most, passed[own]);
    atomicXor(totals.bits, count);
    atomicAdd(totals.wide, uint64_t(passed[own]) << 20);
    atomicAdd(real.sum, float(own) * 0.5);
    uint old = atomicExchange(sink.words[id], count);
    atomicCompSwap(sink.words[id], count, old + count);
    atomicOr(sink.words[16u + own], 1u << id);
}
