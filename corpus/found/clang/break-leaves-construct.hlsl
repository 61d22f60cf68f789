// Clang 23.1.3: invalid
// `break` from a loop leaves its construct improperly.
// Signature: structured-control-flow: OpSwitch: it leaves the construct of %_ improperly
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  for (int i = 0; i < 4; i = i + 1) {
    if (0 == b[0]) break;
    b[0] = 0;
  }
}
