// DXC 1.9.2607: wrong-code
// A row of a matrix behind a `vk::BufferPointer<S, 4>` is loaded as aligned to 16.
// Signature: misaligned
// Priority: 1
// Confirmed: SPIR-V's rule on `Aligned`
// hlslsmith: stage vertex
// hlslsmith: memory heap0 : S[1]
// hlslsmith: input heap0 = [0.0, 0, 0, 0, 5]
// hlslsmith: input A = [&heap0]
struct S { float3x3 m; };
cbuffer A { vk::BufferPointer<S, 4> b; };
float4 main() : SV_Position { return b.Get().m[1].yzyy; }
