//! Runs and times one process.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

/// A guest that crashes on a bare board spins for ever.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Finished {
    pub seconds: f64,
    pub stdout: Vec<u8>,
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<Finished> {
    let name = command.get_program().display().to_string();
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let start = Instant::now();
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {name}; --help lists what to install"))?;
    let status = child.wait_timeout(PATIENCE)?;
    let seconds = start.elapsed().as_secs_f64();
    let Some(status) = status else {
        child.kill()?;
        child.wait()?;
        bail!("{name} did not finish in {PATIENCE:?}");
    };
    ensure!(
        status.success(),
        "{name} failed with {status}\n{}",
        String::from_utf8_lossy(&contents(stderr)?)
    );
    Ok(Finished { seconds, stdout: contents(stdout)? })
}

fn contents(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
