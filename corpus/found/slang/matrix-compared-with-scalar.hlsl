// Slang 2026.14.1: crash
// A matrix is compared with a scalar.
static float2x3 e = 0;
[numthreads(1, 1, 1)]
void main() { e = (float2x3)0 > 0; }
