//! Waves, quads and helper lanes.

use hlslsmith_interpreter::{Gap, Undefined, run};

use crate::{Shader, group, load};

const RECONVERGING: &str = "// hlslsmith: flags -fspv-enable-maximal-reconvergence";

fn gap(shader: &Shader, results: &[i32]) -> Option<Gap> {
    shader.outcome(results).coverage.gap.map(|gap| gap.0)
}

#[test]
fn a_group_is_cut_into_waves_of_the_headers_size() {
    let sums = |lanes| {
        group(8, &format!("// hlslsmith: wave {lanes}"), "r[t] = WavePrefixSum(n[t]) + 100 * WaveActiveMax(n[t]);")
    };
    assert_eq!(gap(&sums(4), &[300, 300, 301, 303, 700, 704, 709, 715]), None);
    assert_eq!(gap(&sums(128), &[700, 700, 701, 703, 706, 710, 715, 721]), None);
}

#[test]
fn divergent_lanes_are_compared_only_under_maximal_reconvergence() {
    let code = "for (uint i = 0; i < 4; i++) if (i == t / 2) { r[t] = WaveActiveSum(n[t]); break; }";
    assert_eq!(gap(&group(4, RECONVERGING, code), &[1, 1, 5, 5]), None);
    assert_eq!(gap(&group(4, "", code), &[1, 1, 5, 5]), Some(Gap::Lanes));
}

#[test]
fn a_lane_that_takes_no_part_gives_no_value() {
    group(4, RECONVERGING, "if (t > 0) r[t] = WaveReadLaneAt(n[t], 1);").gives(&[0, 1, 1, 1]);
    group(4, RECONVERGING, "if (t > 0) r[t] = WaveReadLaneAt(n[t], 0);")
        .stops(Undefined::InactiveLane, "WaveReadLaneAt");
}

#[test]
fn helpers_give_derivatives_and_write_nothing() {
    let case = load(
        "// hlslsmith: stage pixel
        // hlslsmith: input U = [1]
        // hlslsmith: ddx U = [2]
        // hlslsmith: ddy U = [8]
        // hlslsmith: expect SV_Target = [8, 80, 3, 0]
        // hlslsmith: expect count = [1]
        RWStructuredBuffer<uint> count;
        float4 main(float u : U) : SV_Target {
            InterlockedAdd(count[0], 1);
            return float4(ddx_fine(u * u), ddy_fine(u * u), QuadReadAcrossX(u), IsHelperLane());
        }",
    );
    let outcome = run(&case).unwrap();
    assert_eq!((outcome.contradiction(&case), outcome.coverage.gap), (None, None));
}
