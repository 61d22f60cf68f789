// glslang 16.6.0: crash
// A structured buffer as a parameter.
RWStructuredBuffer<int> b;
void f(RWStructuredBuffer<int> p) {}
[numthreads(1, 1, 1)]
void main() { f(b); }
