//! What goes through a worker's pipes: a mark, then two fields, each after its length.

use std::io::{self, Read, Write};

use crate::system::debugger::Death;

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

/// What comes back for a question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Reply {
    /// The one that will take the next question.
    pub process: u32,
    pub answer: Result<Answer, Death>,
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

impl Reply {
    pub fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        let answer = self.answer.as_ref();
        let head = serde_json::to_vec(&(self.process, answer.map(|it| (it.output.is_some(), &it.diagnostics))))?;
        write(pipe, [&head, answer.ok().and_then(|it| it.output.as_deref()).unwrap_or_default()])
    }

    pub fn read(pipe: &mut impl Read) -> io::Result<Reply> {
        let [head, output] = read(pipe)?;
        let (process, said): (u32, Result<(bool, String), Death>) = serde_json::from_slice(&head)?;
        let answer =
            said.map(|(is_accepted, diagnostics)| Answer { output: is_accepted.then_some(output), diagnostics });
        Ok(Reply { process, answer })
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
            let (question, mut pipe) = (Question { arguments, input }, Vec::new());
            let answer = Reply { process: 7, answer: Ok(Answer { output, diagnostics }) };
            question.write(&mut pipe).unwrap();
            let first = pipe.len();
            answer.write(&mut pipe).unwrap();
            let mut rest = &pipe[..];
            prop_assert_eq!(Question::read(&mut rest).unwrap(), question);
            prop_assert_eq!(Reply::read(&mut rest).unwrap(), answer);
            prop_assert!(Question::read(&mut &pipe[..first - 1]).is_err());
            prop_assert!(Reply::read(&mut &[b"noise", &pipe[first..]].concat()[..]).is_err());
        }
    }
}
