#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// A linked list in device memory, and address arithmetic.
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Node { Node next; uint value; uint seen; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };
layout(binding = 0, std430) buffer Sink { Node last; uint sum; } sink;
layout(push_constant) uniform Pushed { Node head; } pushed;

void main() {
    sink.sum = 0u;
    for (Node node = pushed.head;; node = node.next) {
        node.seen = sink.sum += node.value;
        sink.last = node;
        // Tested before the step, since lavapipe loads through a null address even in code that does not run.
        if (uint64_t(node.next) == 0ul) break;
    }
    atomicAdd(Word(uint64_t(pushed.head) + 12ul).value, Word(uvec2(sink.last) + uvec2(8u, 0u)).value);
}
