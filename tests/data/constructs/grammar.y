%%
// Stands for a file that code is generated from.
rule:
  token
  token
  token
  {
    sink = 12;
  }
