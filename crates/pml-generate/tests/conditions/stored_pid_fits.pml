// The real pid fits, so there is no warning, though an anonymous one would not.
proctype A(){ skip } proctype B(){ end: false } init { bit p; run A(); timeout; p=run B() }
