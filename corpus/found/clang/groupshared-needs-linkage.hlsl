// Clang 23.1.3: invalid
// A `groupshared` variable brings in the `Linkage` capability.
groupshared int b;
[numthreads(1, 1, 1)]
void main() { b = 0; }
