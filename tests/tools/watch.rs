//! `run --watch`, headless. Each edit waits for the output of the one before, while the program waits for input.

use crate::Folder;

const MAIN: &str = r#"#include <stdio.h>
#include "parts/word.h"
__attribute__((weak)) const char *extra(void) { return ""; }
int main(void) { printf("%s%s\n", WORD, extra()); fflush(stdout); getchar(); }
"#;

#[test]
fn each_kind_of_save_restarts_the_program_and_a_mistake_is_shown() {
    let folder =
        Folder::with(&[("game/main.c", MAIN), ("game/parts/word.h", "#define WORD \"one\"")]);
    let script = r#"mkfifo in out; timeout 60 sd8516 run --headless --watch game < in > out 2>&1 &
        exec 4> in 3< out
        await() { while read -r line <&3; do case $line in *"$1"*) echo "$1"; return; esac; done; }
        await one
        echo '#define WORD "two"' > game/parts/word.h; await two
        echo '#define WORD "three"' > game/parts/.new; mv game/parts/.new game/parts/word.h; await three
        echo '#include "later.h"' > game/parts/word.h; await word.h:1
        echo '#define WORD "four"' > game/parts/later.h; await four
        echo 'const char *extra(void) { return "teen"; }' > game/extra.c; await fourteen
        kill $!; wait $! || echo $?"#;
    assert_eq!(folder.output(script), "one\ntwo\nthree\nword.h:1\nfour\nfourteen\n143\n");
}

#[test]
fn what_has_no_files_cannot_be_watched() {
    let outcome = Folder::with(&[]).shell("sd8516 run --headless --watch duskwing");
    assert!(outcome.status == Some(125) && outcome.messages.contains("cannot watch duskwing"));
}
