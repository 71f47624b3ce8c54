<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1">
      <density value="1.0" units="g/cm3"/>
      <nuclide name="H1" ao="2"/>
      <nuclide name="O16" ao="1"/>
      <sab name="c_H_in_H2O"/>
    </material>
    <material id="2">
      <density value="7.8" units="g/cm3"/>
      <nuclide name="Fe56" ao="1"/>
      <nuclide name="C0" ao="0.1"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="2" region="1 -2" universe="1"/>
    <surface id="1" type="sphere" coeffs="0.0 0.0 0.0 8"/>
    <surface id="2" type="sphere" boundary="vacuum" coeffs="0.0 0.0 0.0 16"/>
  </geometry>
  <settings>
    <run_mode>fixed source</run_mode>
    <particles>800</particles>
    <batches>100</batches>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="point">
        <parameters>0.0 0.0 0.0</parameters>
      </space>
      <energy type="discrete">
        <parameters>5000000.0 1.0</parameters>
      </energy>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
    <survival_biasing>true</survival_biasing>
    <cutoff>
      <energy_neutron>1.0</energy_neutron>
      <weight>0.5</weight>
      <weight_avg>1.0</weight_avg>
    </cutoff>
  </settings>
  <tallies>
    <filter id="1" type="cell">
      <bins>1 2</bins>
    </filter>
    <filter id="2" type="energy">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="7" type="energyout">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <tally id="1">
      <filters>1 2</filters>
      <scores>flux absorption total</scores>
      <estimator>tracklength</estimator>
    </tally>
    <tally id="2">
      <filters>1 2</filters>
      <scores>flux absorption total</scores>
      <estimator>collision</estimator>
    </tally>
    <tally id="3">
      <filters>1 2</filters>
      <scores>flux absorption total</scores>
      <estimator>analog</estimator>
    </tally>
    <tally id="4">
      <filters>7</filters>
      <scores>scatter nu-scatter</scores>
    </tally>
  </tallies>
</model>
