#version 460
// Structs copied between every space, with both matrix orientations and computed indices.
layout(local_size_x = 1) in;

struct Inner { uint a; uvec3 b; vec2 c[2]; };
struct Outer { mat2x3 m; Inner inner[2]; int tail; };

layout(binding = 0, std430) buffer Sink { uint words[]; } sink;
layout(binding = 1, std140, row_major) uniform Constants { Outer outer; float scale; vec2 pair; } constants;
layout(binding = 2, std430) buffer Copies { layout(row_major) mat3x2 wide; Outer outer[]; } copies;
layout(binding = 3, std430) readonly buffer Many { uint value; uvec2 pair; } many[3];
layout(push_constant) uniform Pushed { uint index; uint other; } pushed;

shared Outer group;
Outer kept;

uint total(Inner inner) { return inner.a + inner.b.x + inner.b.z; }
void bump(inout Outer outer, out uint before) { before = outer.inner[1].a++; }

void main() {
    uint i = pushed.index & 1u;
    kept = constants.outer;
    uint before;
    bump(kept, before);
    group = kept;
    group.m[i].yz = constants.pair;
    copies.outer[i] = group;
    copies.wide[2] = copies.wide[i].yx;
    copies.wide[i][1] = constants.scale;
    const uint table[3] = uint[](4u, 5u, 6u);
    sink.words[0] = before + total(group.inner[i]) + table[pushed.other % 3u];
    sink.words[1] = uint(sink.words.length()) + uint(copies.outer.length());
    sink.words[2] = many[i + 1u].value ^ many[0].pair[i];
}
