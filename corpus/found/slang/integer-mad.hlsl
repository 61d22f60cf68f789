// Slang 2026.14.1: invalid
// `mad` of integers gives `Fma`.
static int b = 0;
[numthreads(1, 1, 1)]
void main() { b = mad(0, 0, 0); }
