//! The faces of a cube.

use super::Real;
use crate::number::Bounds;

/// For each face, the axis and the sign of its two coordinates, and then of its normal.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];
/// A direction that is nearer to an edge than this may be taken for either face.
const NEAR_EDGE: f64 = 1.0 / 4096.0;

fn face_of(direction: [f64; 3]) -> usize {
    let outward = |face: usize| direction[FACES[face][2].0] * FACES[face][2].1;
    (0..6).max_by(|&a, &b| outward(a).total_cmp(&outward(b))).unwrap_or(0)
}

/// The likely face of `direction`, and `vector` in that face's axes.
fn turned(direction: [Real; 4], vector: [Real; 4]) -> (usize, [Real; 3]) {
    let face = face_of([0, 1, 2].map(|axis| direction[axis].likely));
    (face, FACES[face].map(|(axis, sign)| vector[axis].map(|along| along * sign)))
}

/// The face that a direction points at, and the coordinates on it.
pub fn project(direction: [Real; 4]) -> (u32, [Real; 4]) {
    let (face, [across, down, out]) = turned(direction, direction);
    let is_sure = across.bounds.magnitude().max(down.bounds.magnitude()) < out.bounds.low * (1.0 - NEAR_EDGE);
    let [s, t] = [across, down].map(|along| {
        let at = along.with(out, |along, out| (along / out + 1.0) / 2.0);
        // The quotient is inexact, unless it is 0.
        let error = if along.bounds.magnitude() == 0.0 { 0.0 } else { 4.0 * f64::from(f32::EPSILON) };
        Real { bounds: if is_sure { at.bounds.widened(|_| error) } else { Bounds::ANY }, ..at }
    });
    (face as u32, [s, t, s, t])
}

/// How the coordinates on the face change with a `step` of the direction.
pub fn on_face(direction: [Real; 4], step: [Real; 4]) -> [Real; 4] {
    let ((_, at), (_, step)) = (turned(direction, direction), turned(direction, step));
    let [s, t] = [0, 1].map(|axis| {
        let [sideways, outward] = [step[axis].with(at[2], |a, b| a * b), at[axis].with(step[2], |a, b| a * b)];
        let change = sideways.with(outward, |a, b| a - b).with(at[2], |change, out| change / (2.0 * out * out));
        // Many devices leave out the part that comes from moving outward.
        change.or(step[axis].with(at[2], |step, out| step / (2.0 * out)))
    });
    [s, t, s, t]
}

/// The texel, with its face, that stands at coordinates up to one past an edge of `face`. Past a corner, three do.
pub fn texels(face: u32, at: [i64; 2], side: u32) -> Vec<[u32; 3]> {
    let (at, inside) = (at.map(|at| at.clamp(-1, side.into())), at.map(|at| at.clamp(0, i64::from(side) - 1)));
    let moved = |at: [i64; 2]| {
        let mut direction = [0.0; 3];
        let along = at.map(|at| (2 * at + 1) as f64 / f64::from(side) - 1.0);
        for ((axis, sign), along) in FACES[face as usize].into_iter().zip([along[0], along[1], 1.0]) {
            direction[axis] = sign * along;
        }
        let face = face_of(direction);
        let [across, down, out] = FACES[face].map(|(axis, sign)| direction[axis] * sign);
        let [x, y] = [across, down].map(|along| (((along / out + 1.0) / 2.0 * f64::from(side)) as u32).min(side - 1));
        [x, y, face as u32]
    };
    match at[0] != inside[0] && at[1] != inside[1] {
        true => [inside, [at[0], inside[1]], [inside[0], at[1]]].map(moved).into(),
        false => vec![moved(at)],
    }
}
