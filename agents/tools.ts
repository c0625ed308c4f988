// Every team's own tools, each from its tools/ folder.
export default [];
