// A column-major matrix of integers or bools in a buffer is indexed by rows like any other, and copied whole.
// hlslsmith: input grids = [1, 2, 3, 4, 5, 6, 1, 0, 0, 0]
// hlslsmith: expect grids = [1, 2, 3, 4, 5, 6, 1, 0, 0, 0, 4, 5, 6, 4, 50, 6, 1, 0, 1, 0]
struct Grid { column_major int2x3 cells; column_major bool2x2 marks; };
[[vk::binding(0)]] RWStructuredBuffer<Grid> grids;

[numthreads(1, 1, 1)]
void main() {
  uint row = grids[0].cells._m00;
  grids[1] = grids[0];
  grids[1].cells[0] = grids[0].cells[row];
  grids[1].cells[row][row] *= 10;
  grids[1].marks[row] = grids[0].marks[0];
}
