// glslang 16.6.0: invalid
// `sign` of floats gives floats.
RWStructuredBuffer<int> e;
[numthreads(1, 1, 1)]
void main() {
  while ((sign((float4)e[0]) & 0)[0]) e[0] = 0;
}
