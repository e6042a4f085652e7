//! GradBench's protocol: one JSON object a line, each answered by one line.

mod input;
mod module;
mod runs;

pub use input::{Input, Rows};
pub use module::{Evaluation, Module};
pub use runs::Runs;

use crate::Outcome;
use serde_json::{Value, json};
use std::io::{self, BufRead, Write};

enum Reply {
    Acknowledged,
    Defined,
    Evaluated(Evaluation),
}

/// Answers messages until the input ends.
pub fn serve(messages: impl BufRead, mut replies: impl Write) -> io::Result<()> {
    for line in messages.split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        match serde_json::from_slice::<Value>(&line) {
            Ok(message) => write_reply(&mut replies, &message["id"], answer(&message))?,
            Err(error) => write_reply(
                &mut replies,
                &Value::Null,
                Err(format!("not JSON: {error}")),
            )?,
        }
        replies.flush()?;
    }
    Ok(())
}

fn answer(message: &Value) -> Outcome<Reply> {
    let text = |field| {
        message[field]
            .as_str()
            .ok_or_else(|| format!("`{field}` must be a string"))
    };
    match text("kind")? {
        "define" => Module::named(text("module")?).map(|_| Reply::Defined),
        "evaluate" => Module::named(text("module")?)?
            .evaluate(text("function")?, &message["input"])
            .map(Reply::Evaluated),
        _ => Ok(Reply::Acknowledged),
    }
}

/// Writes piece by piece: a fast function has millions of timings, too many to hold as JSON values.
fn write_reply(out: &mut impl Write, id: &Value, reply: Outcome<Reply>) -> io::Result<()> {
    write!(out, r#"{{"id":{id}"#)?;
    match reply {
        Err(error) => write!(out, r#","success":false,"error":{}"#, json!(error))?,
        Ok(Reply::Acknowledged) => {}
        Ok(Reply::Defined) => write!(out, r#","success":true"#)?,
        Ok(Reply::Evaluated(Evaluation { output, timings })) => {
            write!(out, r#","success":true,"output":{output},"timings":["#)?;
            for (run, timing) in timings.iter().enumerate() {
                let (comma, nanoseconds) = (if run == 0 { "" } else { "," }, timing.as_nanos());
                write!(
                    out,
                    r#"{comma}{{"name":"evaluate","nanoseconds":{nanoseconds}}}"#
                )?;
            }
            write!(out, "]")?;
        }
    }
    writeln!(out, "}}")
}
