name: lab
