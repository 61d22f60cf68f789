// DXC 1.9.2607: wrong-code
// A flattening cast takes the whole word of a struct's bit-fields as one scalar.
// Signature: values differ with aggregate-copy, bit-field-initializer, flat-cast
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input source = [3]
struct Bits { int low : 2; int high : 4; };
RWStructuredBuffer<int> result;
StructuredBuffer<int> source;
[numthreads(1, 1, 1)]
void main() {
  Bits bits = {1, source[0]};
  int parts[2] = (int[2])bits;
  result[0] = parts[0];
}
