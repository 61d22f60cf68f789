// Slang 2026.14.1: wrong-interface
// The operations that compute a `precise` local get no `NoContraction`.
// Signature: NoContraction is missing with precise
// Priority: 1
// Confirmed: HLSL's rule on `precise`
RWStructuredBuffer<float> values;
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)]
void main() {
  precise float sum = values[0] * values[1] + values[2];
  result[0] = sum;
}
