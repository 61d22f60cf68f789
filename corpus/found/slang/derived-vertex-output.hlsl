// Slang 2026.14.1: crash
// A vertex shader returns a derived struct.
// Signature: SIGSEGV in Slang::createGLSLGlobalVaryingsImpl < Slang::createGLSLGlobalVaryings < Slang::legalizeEntryPointReturnValueForGLSL
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage vertex
struct S { int m : A; };
struct R : S { float4 n : SV_Position; };
R main() { return (R)0; }
