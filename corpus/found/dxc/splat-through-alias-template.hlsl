// DXC 1.9.2607: crash
// A scalar is cast to a struct with a member that is named by an alias template.
// Signature: unreachable `Trying to generate a type that we cannot generate` in SpirvEmitter.cpp
// Priority: 3
// Confirmed: its assertion
template <typename T> using S = T;
struct R { int m; };
struct Q { S<R> n; };
[numthreads(1, 1, 1)]
void main() { (S<Q>)1; }
