// Clang 23.1.3: crash
// An array of resources with `[[vk::binding]]`.
// Signature: crash in clang::SemaHLSL::ActOnVariableDeclarator < clang::Sema::ActOnVariableDeclarator < clang::Sema::HandleDeclarator
// Priority: 2
// Confirmed: its crash
[[vk::binding(1)]] RWStructuredBuffer<int> b[1];
[numthreads(1, 1, 1)]
void main() {}
