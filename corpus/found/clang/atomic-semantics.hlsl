// Clang 23.1.3: invalid
// An atomic names a storage class but no order.
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { InterlockedAdd(b[0], 0); }
