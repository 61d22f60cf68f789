// DXC 1.9.2607: invalid
// The member after an array in a struct that is one `SV_Target` gets a location inside that array.
// Signature: location: OpVariable: another Output has location N too
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
struct Targets { float layers[2]; float mask; };
Targets main() : SV_Target { return (Targets)0; }
