//! Times the parser on the given files, and on ten copies of each: `cargo run --example parse_speed FILE...`

use std::time::Instant;

use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax::parse;

/// The best of many runs, in microseconds.
fn time(sources: &Sources) -> Result<f64, String> {
    (0..200).try_fold(f64::INFINITY, |best, _| {
        let mut sources = sources.clone();
        let start = Instant::now();
        let _tree = parse(&mut sources, &Options::default()).map_err(|error| error.render(&sources, false))?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e6))
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let once = Sources::read(&path)?;
        let tenfold = Sources::new(path.as_str(), format!("{}\n", once.text()).repeat(10));
        match time(&once).and_then(|small| Ok((small, time(&tenfold)?))) {
            Ok((small, large)) => {
                let lines = once.text().lines().count();
                println!(
                    "{path}: {lines} lines in {small:.0} µs; ten times the text takes {:.1} times as long",
                    large / small
                );
            }
            Err(error) => print!("{error}"),
        }
    }
    Ok(())
}
