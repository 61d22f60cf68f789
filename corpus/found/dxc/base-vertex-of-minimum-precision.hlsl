// DXC 1.9.2607: crash
// `-fvk-support-nonzero-base-vertex` with an `SV_VertexID` of minimum precision.
// Signature: assertion `type->isSpecificBuiltinType(BuiltinType::Kind::Int) || type->isSpecificBuiltinType(BuiltinType::Kind::UInt)` in getBaseVertexVariable
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage vertex
// hlslsmith: flags -fvk-support-nonzero-base-vertex
void main(min16uint vertex : SV_VertexID) {}
