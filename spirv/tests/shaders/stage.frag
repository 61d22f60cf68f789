#version 460
layout(location = 0) in vec2 turned;
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;

void main() {
    if (number < 0) discard;
    colour = vec4(turned, gl_FragCoord.x, gl_FrontFacing);
    gl_FragDepth = 0.5;
}
