// A session may live under a path of its own. Only this origin can read where, so a bookmark or an OAuth client,
// which knows only the plain address, gets there through the sign-in page.

const { path: thisPath, signedIn } = document.currentScript.dataset;
const latestPath = localStorage.sessionPath ?? thisPath;
if (signedIn) localStorage.sessionPath = thisPath;
else if (latestPath !== thisPath) location.replace(latestPath + location.pathname.slice(thisPath.length) + location.search);
