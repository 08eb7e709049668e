"""Other people's solvers, wrapped as a suite would wrap any `module:function`."""
