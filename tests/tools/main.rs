//! The subcommands, as a user runs them.
#![cfg(unix)]

mod assembly;
mod assets;
mod c;
mod check;
mod dap;
mod debug;
mod expressions;
mod faults;
mod files;
mod flags;
mod game;
mod llvm;
mod loops;
mod profile;
mod projects;
mod run;
mod states;
mod stopping;
mod watch;

use std::process::Command;

const SD8516: &str = env!("CARGO_BIN_EXE_sd8516");

/// A folder of files in which shell commands can use `sd8516`.
struct Folder(tempfile::TempDir);

/// What a command did.
struct Outcome {
    status: Option<i32>,
    output: String,
    messages: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = folder.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        std::fs::create_dir(folder.0.path().join("bin")).unwrap();
        for name in ["sd8516", "sd8516-cc", "ld.sd8516"] {
            std::os::unix::fs::symlink(SD8516, folder.0.path().join("bin").join(name)).unwrap();
        }
        folder
    }

    fn shell(&self, script: &str) -> Outcome {
        let script = format!("PATH=\"$PWD/bin:$PATH\"; set -e; {script}");
        let run =
            Command::new("sh").args(["-c", &script]).current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: run.status.code(),
            output: text(&run.stdout),
            messages: text(&run.stderr),
        }
    }

    /// The output of commands that must succeed without a word.
    #[track_caller]
    fn output(&self, script: &str) -> String {
        let outcome = self.shell(script);
        assert_eq!((outcome.status, outcome.messages.as_str()), (Some(0), ""), "{script}");
        outcome.output
    }

    /// Checks that a tool fails, and that its messages hold each of `parts`.
    #[track_caller]
    fn refuses(&self, script: &str, parts: &[&str]) {
        let Outcome { status, messages, .. } = self.shell(script);
        assert_eq!(status, Some(1), "{script}\n{messages}");
        assert!(parts.iter().all(|part| messages.contains(part)), "{script}\n{messages}");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}

/// Some tools are too large to ask of everyone who runs the tests, so a test that lacks one says so and stops.
fn is_missing(tool: &str) -> bool {
    let missing = !Command::new("which").arg(tool).output().unwrap().status.success();
    if missing {
        eprintln!("not run: {tool} is not installed");
    }
    missing
}
