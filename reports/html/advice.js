/* What each kind of gap in a run can hide, and what to do about it. The first row whose `when` matches the cause speaks. */
/* exported adviceFor */

const LOST_UNIT = "Nothing is known of this code. Its own findings are missing, and so is any finding elsewhere that needs a " +
    "lock, exit, throw or handler in it.";
const LOST_STATEMENTS = "The compiler drops what it cannot parse, and every call that depends on it. A lock, exit or throw in that " +
    "code is missed, also for its callers in other files. A dropped unlock or catch can cause a false finding.";
const LOST_LIMIT = "Findings that pass through the named function.";

const ADVICE = {
    failed: [
        {when: /does not exist/, hides: LOST_UNIT,
            remedy: "Build the project once, so that generated sources exist, or write the compile database again."},
        {when: /cannot be read|not a regular file/, hides: LOST_UNIT, remedy: "Check the path and its permissions."},
        {when: /took more than/, hides: LOST_UNIT,
            remedy: "If the unit is generated data, list it under `exclude` in `.exitlint.yml`. If it is a unity build, make the " +
                "compile database without that."},
        {when: /(?:)/, hides: LOST_UNIT,
            remedy: "The next `exitlint check` tries again; `-j1` leaves it more memory, and `--no-pch` parses it alone. If " +
                "`clang -fsyntax-only` fails on it too, list it under `exclude` in `.exitlint.yml`."},
    ],
    unchecked: [
        {when: /(?:)/, hides: LOST_UNIT,
            remedy: "Run `exitlint check` again, which goes on where this run stopped. `--time-budget 0` lets it finish."},
    ],
    incomplete: [
        {when: /' file not found/, hides: LOST_STATEMENTS,
            remedy: "If the build generates the header, build first. If it is a library's, install its development package, or add " +
                "its folder to `.exitlint.yml` as `flags: {add: [-Ifolder]}`."},
        {when: /response file/, hides: "The unit was parsed without some of its flags, so it may be other code than you compile.",
            remedy: "Build the project once, so that the response file exists."},
        {when: /(?:)/, hides: LOST_STATEMENTS,
            remedy: "Make it parse with clang: fix the error, or give it the missing definition or language version with " +
                "`flags: {add: [...]}` in `.exitlint.yml`. If this code does not matter, list it under `exclude`."},
    ],
    skipped: [
        {when: /(?:)/, hides: "What this code does when C or C++ calls it: a lock that it takes, or an exit.",
            remedy: "Usually nothing. If one of its functions locks or exits, describe it under `models` in `.exitlint.yml`."},
    ],
    limited: [
        {when: /not as it was/, hides: "Findings that the edit has brought. Those that it has fixed are still shown.",
            remedy: "Run `exitlint check` again."},
        {when: /left rules out/, hides: "Every finding of those rules.", remedy: "Run `exitlint check` without `--rule`."},
        {when: /^the (?:base|time budget|submodule)|^this clone/, hides: "Whether a finding is new, or a part of the change.",
            remedy: "Fetch the base and its submodules, and check again with `--time-budget 0`. A check without `--changed-since` " +
                "or `--staged` lists every finding."},
        {when: /configurations/, hides: "Findings that only one of the build's configurations has. A path can also mix two.",
            remedy: "Check a compile database that has one configuration."},
        {when: /(?:)/, hides: LOST_LIMIT,
            remedy: "Read its locking yourself, or split it. A row under `models` in `.exitlint.yml` tells its callers what it does."},
    ],
};

/* {hides, remedy}, with code in backquotes. `kind` is a unit's state, or "limited". Like causes get the same object. */
const adviceFor = (kind, cause) => ADVICE[kind].find(({when}) => when.test(cause));
