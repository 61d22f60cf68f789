//! Turns a list of triangles into pixels, as the suite's pipelines do: y points up, no face is culled, and a triangle that
//! runs counter-clockwise faces the front.

/// A pixel that a triangle covers.
pub struct Fragment {
    pub pixel: [u32; 2],
    pub triangle: usize,
    pub is_front: bool,
    /// Of the three vertices, on the screen: at the pixel's centre, at the next to the right, and at the next below.
    weights: [[f64; 3]; 3],
    positions: [[f64; 4]; 3],
}

impl Fragment {
    /// A value with these `corners`, at those three places.
    pub fn interpolate(&self, corners: [f64; 3], has_perspective: bool) -> [f64; 3] {
        self.weights.map(|weights| {
            let weights = [0, 1, 2].map(|at| weights[at] / if has_perspective { self.positions[at][3] } else { 1.0 });
            (0..3).map(|at| weights[at] * corners[at]).sum::<f64>() / weights.iter().sum::<f64>()
        })
    }

    /// As SPIR-V's FragCoord.
    pub fn position(&self) -> [f64; 4] {
        let [depth, nearness] = [self.positions.map(|it| it[2] / it[3]), self.positions.map(|it| it[3].recip())]
            .map(|corners| self.interpolate(corners, false)[0]);
        [f64::from(self.pixel[0]) + 0.5, f64::from(self.pixel[1]) + 0.5, depth, nearness]
    }
}

/// `positions` are in clip space, in front of the eye.
pub fn fragments(triangle: usize, positions: [[f64; 4]; 3], [width, height]: [u32; 2]) -> Vec<Fragment> {
    let corners =
        positions.map(|[x, y, _, w]| [(1.0 + x / w) * f64::from(width) / 2.0, (1.0 - y / w) * f64::from(height) / 2.0]);
    let edges = [1, 2, 0].map(|from| (corners[from], corners[(from + 1) % 3]));
    let sides = |[x, y]: [f64; 2]| {
        edges.map(|(from, to)| (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]))
    };
    let area = sides(corners[0])[0];
    // A centre on an edge belongs to the triangle to its right, or below it.
    let owns = edges.map(|(from, to)| ((from[1] - to[1]) * area, (to[0] - from[0]) * area) > (0.0, 0.0));
    let at = |pixel: [u32; 2]| {
        let weights = [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5]]
            .map(|[x, y]| sides([f64::from(pixel[0]) + x, f64::from(pixel[1]) + y]).map(|side| side / area));
        let is_inside = (0..3).all(|edge| weights[0][edge] > 0.0 || weights[0][edge] == 0.0 && owns[edge]);
        Some(Fragment { pixel, triangle, is_front: area < 0.0, weights, positions })
            .filter(|it| is_inside && (0.0..=1.0).contains(&it.position()[2]))
    };
    (0..height).flat_map(|y| (0..width).map(move |x| [x, y])).filter(|_| area != 0.0).filter_map(at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_triangles_that_share_an_edge_cover_each_pixel_once() {
        let [a, b, c, d] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x, y, 0.0, 1.0]);
        let (lower, upper) = (fragments(0, [a, b, c], [3, 3]), fragments(1, [a, d, c], [3, 3]));
        let mut pixels = Vec::from_iter(lower.iter().chain(&upper).map(|it| it.pixel));
        pixels.sort_unstable();
        assert_eq!(pixels, Vec::from_iter((0..9).map(|at| [at / 3, at % 3])));
        assert!(lower[0].is_front && !upper[0].is_front);
    }

    #[test]
    fn perspective_favours_the_nearer_vertex() {
        let only = &fragments(0, [[-1.0, -1.0, 0.5, 1.0], [1.0, -1.0, 0.5, 1.0], [0.0, 1.0, 0.5, 2.0]], [1, 1])[0];
        let values =
            [true, false].map(|has_perspective| only.interpolate([12.0, 0.0, 0.0], has_perspective)[0].round());
        assert_eq!(values, [3.0, 2.0]);
    }
}
