#version 460
layout(location = 0) in vec3 place;
layout(location = 1) in mat2 turn;
layout(location = 0) out vec2 turned;
layout(location = 0, component = 2) out float depth;
layout(location = 1) flat out int numbers[2];

void main() {
    turned = turn * place.xy;
    depth = place.z;
    numbers[1] = gl_VertexIndex + gl_InstanceIndex;
    gl_Position = vec4(place, 1.0);
}
