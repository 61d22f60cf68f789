//! What goes through a worker's pipes: a mark, then two fields, each after its length.

use std::io::{self, Read, Write};

/// Tells a message from whatever a library prints.
const MARK: [u8; 4] = *b"\0hs\0";
const MOST_BYTES: u32 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Question {
    /// None holds a zero byte.
    pub arguments: Vec<String>,
    pub input: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    /// `None` if the input is refused.
    pub output: Option<Vec<u8>>,
    pub diagnostics: String,
}

impl Question {
    pub(super) fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        write(pipe, [&serde_json::to_vec(&self.arguments)?, &self.input])
    }

    pub(super) fn read(pipe: &mut impl Read) -> io::Result<Question> {
        let [arguments, input] = read(pipe)?;
        Ok(Question { arguments: serde_json::from_slice(&arguments)?, input })
    }
}

impl Answer {
    pub(super) fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        let head = serde_json::to_vec(&(self.output.is_some(), &self.diagnostics))?;
        write(pipe, [&head, self.output.as_deref().unwrap_or_default()])
    }

    pub(super) fn read(pipe: &mut impl Read) -> io::Result<Answer> {
        let [head, output] = read(pipe)?;
        let (is_accepted, diagnostics): (bool, String) = serde_json::from_slice(&head)?;
        Ok(Answer { output: is_accepted.then_some(output), diagnostics })
    }
}

fn write(pipe: &mut impl Write, fields: [&[u8]; 2]) -> io::Result<()> {
    let mut message = MARK.to_vec();
    for field in fields {
        message.extend(u32::try_from(field.len()).map_err(io::Error::other)?.to_le_bytes());
        message.extend(field);
    }
    pipe.write_all(&message)?;
    pipe.flush()
}

fn read(pipe: &mut impl Read) -> io::Result<[Vec<u8>; 2]> {
    let mut word = [0; 4];
    pipe.read_exact(&mut word)?;
    if word != MARK {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut field = || {
        pipe.read_exact(&mut word)?;
        let length = Some(u32::from_le_bytes(word)).filter(|&length| length <= MOST_BYTES);
        let mut bytes = vec![0; length.ok_or(io::ErrorKind::InvalidData)? as usize];
        pipe.read_exact(&mut bytes).map(|()| bytes)
    };
    Ok([field()?, field()?])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn messages_come_through_whole_or_not_at_all(arguments: Vec<String>, input: Vec<u8>, output: Option<Vec<u8>>, diagnostics: String) {
            let (question, answer, mut pipe) = (Question { arguments, input }, Answer { output, diagnostics }, Vec::new());
            question.write(&mut pipe).unwrap();
            let first = pipe.len();
            answer.write(&mut pipe).unwrap();
            let mut rest = &pipe[..];
            prop_assert_eq!(Question::read(&mut rest).unwrap(), question);
            prop_assert_eq!(Answer::read(&mut rest).unwrap(), answer);
            prop_assert!(Question::read(&mut &pipe[..first - 1]).is_err());
            prop_assert!(Answer::read(&mut &[b"noise", &pipe[first..]].concat()[..]).is_err());
        }
    }
}
