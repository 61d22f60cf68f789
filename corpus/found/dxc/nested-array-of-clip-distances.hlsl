// DXC 1.9.2607: wrong-code
// An output that is an array of arrays of clip distances is never written.
// Signature: values differ with splat-cast, stage-struct, vertex, clip-distance
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: stage vertex
struct Vertex { float distances[1][1] : SV_ClipDistance; };
Vertex main() { return (Vertex)1; }
