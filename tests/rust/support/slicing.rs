//! Reads the slicing fixtures, whose comments say what to expect of them.

use std::fs;
use std::path::PathBuf;

pub struct Case {
    pub path: PathBuf,
    text: String,
}

pub fn cases() -> Vec<Case> {
    let entries =
        fs::read_dir("tests/fixtures/slicing").expect("tests run in the repository's root");
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .into_iter()
        .map(|path| Case {
            text: fs::read_to_string(&path).unwrap(),
            path,
        })
        .collect()
}

impl Case {
    /// The words of each `// key:` line.
    pub fn lines(&self, key: &str) -> Vec<Vec<&str>> {
        let prefix = format!("// {key}:");
        let lines = self
            .text
            .lines()
            .filter_map(|line| line.strip_prefix(&prefix));
        lines
            .map(|line| line.split_whitespace().collect())
            .collect()
    }

    pub fn launch_order(&self) -> Vec<&str> {
        self.lines("run").remove(0)
    }

    pub fn expected(&self) -> u32 {
        self.lines("expect")[0][0].parse().unwrap()
    }
}
