//! JAX and PyTorch, each in a child process that runs `peers/serve.py`.

use benchmarks::Outcome;
use benchmarks::check::{ROUNDING, compare};
use benchmarks::problem::{PeerCall, Problem};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::env;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/serve.py");

/// JAX and PyTorch, where they could be started.
pub struct Peers([Option<Peer>; 2]);

impl Peers {
    pub fn start(wanted: bool) -> Self {
        let python = env::var("PYTHON").unwrap_or_else(|_| "python3".into());
        let start = |name| {
            let warn = |why: &io::Error| {
                eprintln!("{name} is left out: `{python}`: {why}. PYTHON chooses the interpreter.")
            };
            wanted.then(|| Peer::start(&python, name).inspect_err(warn).ok())?
        };
        Self(["JAX", "PyTorch"].map(start))
    }

    /// Gives a problem to each peer, and compares its results with ours.
    pub fn load_and_compare(&self, problem: &dyn Problem) -> Outcome<[Option<Loaded<'_>>; 2]> {
        let Some(call) = problem.for_peers() else {
            return Ok([None, None]);
        };
        let [jax, torch] = self.0.each_ref().map(|peer| {
            peer.as_ref()
                .map(|peer| peer.load(problem, &call))
                .transpose()
        });
        Ok([jax?, torch?])
    }
}

/// A peer that holds a problem, and agrees about its results.
pub struct Loaded<'a> {
    peer: &'a Peer,
    /// The time of the run that was checked, without compilation.
    pub first_seconds: f64,
}

impl Loaded<'_> {
    pub fn name(&self) -> &'static str {
        self.peer.name
    }

    /// Takes the derivative once more, and returns the seconds by the peer's own clock.
    pub fn run(&self) -> Outcome<f64> {
        self.peer.talk(|pipes| {
            pipes.send(&json!({"kind": "run"}), &[])?;
            number(&pipes.receive()?["seconds"])
        })
    }
}

struct Peer {
    name: &'static str,
    process: Child,
    pipes: RefCell<Pipes>,
}

impl Peer {
    fn start(python: &str, name: &'static str) -> io::Result<Self> {
        let mut process = Command::new(python)
            .args([SCRIPT, name])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let pipes = RefCell::new(Pipes {
            requests: process.stdin.take().expect("piped above"),
            replies: BufReader::new(process.stdout.take().expect("piped above")),
        });
        let peer = Self {
            name,
            process,
            pipes,
        };
        let greeting = peer.pipes.borrow_mut().receive()?;
        eprintln!(
            "{name} {}",
            greeting["version"].as_str().unwrap_or_default()
        );
        Ok(peer)
    }

    fn talk<R>(&self, exchange: impl FnOnce(&mut Pipes) -> io::Result<R>) -> Outcome<R> {
        exchange(&mut self.pipes.borrow_mut()).map_err(|why| format!("{}: {why}", self.name))
    }

    fn load(&self, problem: &dyn Problem, call: &PeerCall) -> Outcome<Loaded<'_>> {
        let (shapes, arrays): (Vec<_>, Vec<_>) = call.arrays.iter().cloned().unzip();
        let request = json!({
            "kind": "load",
            "function": call.function,
            "shapes": shapes,
            "constants": call.constants,
        });
        let (first_seconds, value, derivative) = self.talk(|pipes| {
            pipes.send(&request, &arrays)?;
            let reply = pipes.receive()?;
            let value = pipes.floats(&reply["value"])?;
            let derivative = pipes.floats(&reply["derivative"])?;
            Ok((number(&reply["seconds"])?, value, derivative))
        })?;
        compare("value", &problem.plain(), &value, ROUNDING)
            .and_then(|()| {
                problem.compare_derivatives("derivative", &problem.derivative(), &derivative)
            })
            .map_err(|why| format!("{why} from {}", self.name))?;
        Ok(Loaded {
            peer: self,
            first_seconds,
        })
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Either fails only if the process has ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A message is a line of JSON, followed by the bytes of the arrays that it announces.
struct Pipes {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Pipes {
    fn send(&mut self, request: &Value, arrays: &[&[f64]]) -> io::Result<()> {
        let mut bytes = format!("{request}\n").into_bytes();
        bytes.extend(
            arrays
                .iter()
                .copied()
                .flatten()
                .flat_map(|x| x.to_ne_bytes()),
        );
        self.requests.write_all(&bytes)
    }

    fn receive(&mut self) -> io::Result<Value> {
        let mut line = String::new();
        if self.replies.read_line(&mut line)? == 0 {
            return Err(io::Error::other("the process ended"));
        }
        let reply: Value = serde_json::from_str(&line)?;
        match reply["error"].as_str() {
            Some(error) => Err(io::Error::other(error)),
            None => Ok(reply),
        }
    }

    fn floats(&mut self, count: &Value) -> io::Result<Vec<f64>> {
        let mut entries = vec![[0; size_of::<f64>()]; number(count)? as usize];
        self.replies.read_exact(entries.as_flattened_mut())?;
        Ok(entries.into_iter().map(f64::from_ne_bytes).collect())
    }
}

fn number(value: &Value) -> io::Result<f64> {
    value
        .as_f64()
        .ok_or_else(|| io::Error::other("the reply lacks a number"))
}
