// Slang 2026.14.1: invalid
// A matrix that is a stage's input or output has `Offset` decorations.
// Signature: The Output interface variable must not have Offset on any member decoration unless dealing with TransformFeedback.: OpVariable
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage vertex
void main(out float2x2 p : A) { p = 0; }
