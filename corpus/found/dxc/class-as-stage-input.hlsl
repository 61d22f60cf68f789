// DXC 1.9.2607: crash
// A `class` is the input of a pixel shader, and is not flattened.
// Signature: assertion `false && "all structs should already be flattened"` in getLocationAndComponentCount
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage pixel
class Varying { float shade; };
float main(Varying varying : SHADE) : SV_Target { return varying.shade; }
