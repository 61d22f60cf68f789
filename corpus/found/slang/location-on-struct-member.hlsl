// Slang 2026.14.1: wrong-code
// `vk::location` on a member of an input struct is not where the input is read from.
// Signature: values differ with stage-struct, vertex, explicit-location
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: stage vertex
// hlslsmith: input A = [7]
RWStructuredBuffer<int> b;
struct S { [[vk::location(8)]] int m : A; };
void main([[vk::location(4)]] int p : B, S q) { b[0] = q.m; }
