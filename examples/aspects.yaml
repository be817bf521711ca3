# The tutorial's shop made these of what `spacy-absa discover` proposed for reviews.csv.

results: food, coffee, smoothies, taste, performance, power, speed
build: build quality, materials, sturdy, flimsy, broke, leaks
handling: ease of use, controls, settings, app, setup, instructions, cleaning
design: looks, finish, colour, size, weight, noise
value: price, value for money, running costs
service: delivery, packaging, customer service, support, refunds
overall: the appliance as a whole, recommend, going back
