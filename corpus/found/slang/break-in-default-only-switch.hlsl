// Slang 2026.14.1: invalid
// A `break` in a `switch` that has only a `default` enters a construct past its header.
// Signature: structured-control-flow: OpBranch: it enters the construct of %_ past its header
// Priority: 2
// Confirmed: spirv-val
cbuffer A { int b; };
[numthreads(1, 1, 1)]
void main() {
  switch (0) {
    default:
      if (b) break;
  }
}
