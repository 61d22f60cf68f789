#version 460
// Loops, switches that fall through, early exits and short circuits.
layout(local_size_x = 4) in;
layout(binding = 0, std430) buffer Sink { uint words[]; } sink;
layout(constant_id = 0) const uint ROUNDS = 5u;
const uint TWICE = ROUNDS * 2u;

uint search(uint limit) {
    for (uint i = 0u; i < TWICE; ++i) {
        if (i * i > limit) return i;
        if ((i & 1u) == 0u && sink.words[63] > 1u) continue;
        limit += 1u;
    }
    return 99u;
}

void main() {
    uint id = gl_GlobalInvocationID.x, a = sink.words[id] & 15u, b = 1u, seen[TWICE];
    for (uint round = 0u; round < ROUNDS; ++round) {
        uint swapped = a;
        a = b;
        b = swapped + round;
        seen[round] = a;
        switch ((a + round) % 6u) {
        case 0u: a += 3u;
        case 1u: b ^= 5u; break;
        case 2u: continue;
        default: b += 2u;
        case 4u: if (b > 20u) break; a *= 2u;
        }
        do { a = a / 2u + 1u; if (a == 3u) break; } while (a > 4u || (b++ < 3u));
    }
    sink.words[id] = (a > b ? search(a) : search(b) + 100u) + 1000u * seen[gl_WorkGroupID.x + gl_NumWorkGroups.x];
}
