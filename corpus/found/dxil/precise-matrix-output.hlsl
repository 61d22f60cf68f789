// DXC (DXIL) 1.9.2607: crash
// A `precise` output of a vertex shader is a matrix.
// Signature: assertion `use_empty() && "Uses remain when a value is destroyed!"` in Value.cpp
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage vertex
void main(precise out int2x2 p : A) { p = 0; }
