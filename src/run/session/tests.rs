//! Sessions that go back, are saved and are loaded must agree with a straight run.
