//! The networks in PyTorch and JAX, each in a process that runs `peers.py`.

use crate::contestant::{Contestant, Result};
use crate::problem::{Problem, Task};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Peer {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(
        interpreter: &str,
        library: &str,
        problem: &Problem,
        folder: &Path,
    ) -> Result<Self> {
        let task = match problem.task {
            Task::Regression(_) => "regression",
            Task::Classification(_) => "classification",
        };
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peers.py");
        let mut process = Command::new(interpreter)
            .args([script, library, task])
            .arg(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {interpreter}: {error}"))?;
        let answers = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { process, answers })
    }

    fn ask(&mut self, question: &str) -> Result<String> {
        let questions = self.process.stdin.as_mut().expect("it is piped");
        let mut answer = String::new();
        if writeln!(questions, "{question}").is_err() || self.answers.read_line(&mut answer)? == 0 {
            return Err("set PYTHON to an interpreter with torch, jax and safetensors".into());
        }
        Ok(answer)
    }
}

impl Contestant for Peer {
    fn outcome(&mut self) -> Result<(f64, Vec<f64>)> {
        Ok(serde_json::from_str(&self.ask("outcome")?)?)
    }

    fn seconds(&mut self, steps: u32) -> Result<f64> {
        Ok(serde_json::from_str(&self.ask(&steps.to_string())?)?)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
